"""What all batches are written with: the lane form, runtime/batch/, and the ordinary parts that run on lanes too.

A definition of runtime/ is listed here if its text stays right when each `fe` holds several lanes, and each flag has a
bit for each of them. So it joins flags with &, |, ^ and ~ alone, says MF_TRUE for a flag that is set, reads a scalar
only through scalar_bit and scalar_bits, and keeps other secret numbers as the counts of runtime/scalar/counts.h.
A branch on a public flag is then taken if any lane has it set.
"""

from mumford.compiler.features.parts import Component, LaneForm, Lifted, Macro, Part, Runtime

BLOCK = 64  # inputs that share an inversion. More would save under 1%, and take more stack.

FIELD = """
    fe_add fe_sub fe_neg fe_mul fe_conj fe_equal fe_negate_if fe_all_zero fe_copy_many fe_inv_many fe_inv_many_vartime
"""
MODEL = """
    mf_negate_v mf_enter_model mf_leave_model mf_point_to_entry mf_point_from_working
    mf_from_affine mf_to_affine mf_from_entry mf_to_entry mf_entry_negate mf_entry_negate_if mf_images
    mf_shear_offsets mf_divisor_shear mf_divisor_restore
"""
EDWARDS = """
    mf_entry_of mf_coordinates_of mf_signed_entry mf_encoded_y mf_projective_add
"""
ROLES = """
    mf_double mf_add mf_double_add mf_double_vartime mf_add_vartime mf_shared_add mf_rescale mf_denominator mf_mismatch
    mf_double_lean mf_add_lean mf_double_add_lean mf_double_times mf_cache
"""
WINDOW = """
    mf_has_failed mf_add_carefully mf_window_term mf_odd_multiples_vartime mf_make_table_vartime mf_append_images
    mf_window_tables_vartime mf_window_loop mf_window_sum mf_lookup
    mf_make_unscaled_table_vartime mf_gather_denominators mf_share_inverse
"""
LADDER = """
    mf_ladder_start mf_ladder_step mf_ladder_double mf_ladder_recover mf_ladder mf_dh_ladder
    mf_ladder_project mf_ladder_degree mf_point_project_vartime mf_point_recover mf_line_recover mf_line_divide
    kummer_check kummer_is_base kummer_first_nonzero
"""
WEIGHTED = """
    mf_any mf_shift_up mf_shift_down mf_weigh mf_reweigh mf_any_set_identity mf_any_from_point mf_any_from_working
    mf_point_from_any mf_any_select mf_any_negate_if mf_any_images mf_widen
"""
COMPLETE_LAW = """
    mf_complete_add mf_add_in_order mf_conditions mf_solve mf_find_function mf_new_u mf_new_point
    mf_pivot mf_set_conditions mf_first_rows mf_clear mf_make_pivot mf_sort_rows mf_compose
    mf_cofactor mf_modulo mf_times_x mf_eliminate mf_divide_exactly mf_determinant mf_make_monic
"""
COMPLETE_METHODS = """
    mf_start_buckets mf_add_to_bucket mf_add_digits mf_sum_buckets
    mf_ending mf_ending_begin mf_ending_add_if mf_ending_finish mf_finish_from_odd
"""
LIFTED = (FIELD, MODEL, EDWARDS, ROLES, WINDOW, LADDER, WEIGHTED, COMPLETE_LAW, COMPLETE_METHODS)


def lanes_component() -> Component:
    parts: list[Part] = [
        LaneForm(),
        Macro("MF_BATCH_BLOCK", BLOCK, "The inputs that share an inversion."),
        *(Lifted(name) for names in LIFTED for name in names.split()),
        Runtime("batch/lanes.h"),
        Runtime("batch/counts.h"),
        Runtime("batch/invert.h"),
    ]
    return Component("Lanes", parts)
