"""The whole way from sources to compiled kernels.

1. `design_library` checks the formulas, picks their forms, and offers everything that the sources allow.
2. `link`, in targets/package/, keeps what the wanted functions reach, and cuts routines at inversions into kernels.
   Over an extension, `expand_kernel` in rewrite/ then writes each kernel in coefficients.
3. Each target calls `compile_kernel`. For a loop step, a vector target calls `vectorise`, in backend/lanes/.
4. C and LLVM print the limb program. Assembly goes through `allocate` and its checker `replay`, in backend/registers/.
"""

from dataclasses import replace

from mumford.compiler.backend.compiled import Compiled
from mumford.compiler.backend.kernel import Kernel
from mumford.compiler.backend.limbs.machine import Machine
from mumford.compiler.backend.limbs.order import order_instructions
from mumford.compiler.backend.limbs.outline import outline_repeats, outline_steps, wants_calls
from mumford.compiler.backend.representations.choose import choose_storage
from mumford.compiler.backend.representations.storage import Storage
from mumford.compiler.backend.specialise import specialise
from mumford.compiler.backend.steps.lower import lower
from mumford.compiler.backend.steps.order import order_steps
from mumford.compiler.backend.steps.place import place_reductions
from mumford.compiler.check.checker import require_correct
from mumford.compiler.features.batch.design import add_batches
from mumford.compiler.features.field import field_component
from mumford.compiler.features.formulas import formulas_component
from mumford.compiler.features.parts import Design
from mumford.compiler.options import Options
from mumford.compiler.rewrite.forms import FormChooser
from mumford.compiler.roles.binding import bind_kernels
from mumford.compiler.sources import Sources, read_inputs, why_no_library
from mumford.compiler.tuning_file import Tuning


def design_library(sources: Sources, options: Options, tuning: Tuning | None = None) -> Design:
    """`tuning` stands in for the tuning file."""
    inputs = read_inputs(sources, options, tuning)
    for formula in inputs.formulas:
        require_correct(formula)
    chooser = FormChooser(options.schedule, inputs.field, inputs.tuning.formulas, options.is_small)
    forms = [chooser.public(formula, inputs.definitions) for formula in inputs.formulas]
    instances = bind_kernels(forms, inputs.field, inputs.curve, inputs.values)
    storage = choose_storage(inputs.p, options.layout, inputs.tuning.montgomery, options.is_small)

    formulas = formulas_component(inputs.name, instances)
    components = [field_component(inputs.field, storage, options.is_small), formulas]
    if inputs.curve and not why_no_library(inputs.curve):
        # Only now, since importing it would be much of a small build's time.
        from mumford.compiler.features.curve import curve_component

        components.append(curve_component(inputs.curve, options, inputs.definitions, forms, inputs.tuning))
    known = [formula.name for formula in inputs.definitions.formulas]
    design = Design(inputs.name, inputs.field, storage, components, options.only, known, inputs.tuning, inputs.sources)
    design = replace(design, small=options.is_small)
    return add_batches(design, formulas, options) if options.offers_batches else design


def compile_kernel(kernel: Kernel, storage: Storage, machine: Machine) -> Compiled:
    choices, bound = kernel.choices, kernel.output_bound(storage)
    if kernel.rare and machine.inline_products is not None:
        machine = replace(machine, inline_products=0)
    if kernel.small and not machine.carry_flags:
        # Without the flags, a step of a row is shorter than the additions that would replace it. And with just one
        # product in a field, subroutines would share nothing.
        machine = replace(machine, plain_rows=True, inline_products=None)
    field, simplified = specialise(kernel, storage, machine)
    placed = place_reductions(simplified, field, choices.reduce == "lazy", choices.placement)
    ordered = order_steps(placed, machine, choices.order, whole_sums=kernel.unexpanded is not None)
    steps, levels = ordered.steps, ordered.levels
    lowered = lower(steps, levels, field, bound)
    program = lowered.program
    if wants_calls(program, machine, choices.calls):
        program = outline_repeats(program, steps)
    program = order_instructions(program, machine)
    if lowered.outlined:
        program = outline_steps(program, steps)
    return Compiled(kernel, field, simplified, steps, levels, lowered.values, program, bound, lowered.cost)
