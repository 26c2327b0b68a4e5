//! Generated BLS12-381 kernels at work on blst's own points, with no conversion either way.
//!
//! A `blst_p1` is Jacobian X, Y and Z, each six words in Montgomery form and below p: `--layout montgomery64`.

use blst::{blst_p1, blst_p1_generator, blst_p1_is_equal, blst_p1_mult, blst_p1_on_curve};
use kernels::{jacobian_add, jacobian_dbl_a0, Jacobian};
use std::mem::transmute;

fn double(p: blst_p1) -> blst_p1 {
    unsafe { transmute::<Jacobian, blst_p1>(jacobian_dbl_a0(&transmute::<blst_p1, Jacobian>(p))) }
}

/// Needs points that are neither equal nor the identity.
fn add(p: blst_p1, q: blst_p1) -> blst_p1 {
    let [p, q] = unsafe { transmute::<[blst_p1; 2], [Jacobian; 2]>([p, q]) };
    unsafe { transmute::<Jacobian, blst_p1>(jacobian_add(&p, &q)) }
}

fn main() {
    let scalar: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
    let generator = unsafe { *blst_p1_generator() };

    let mut ours = generator;
    for bit in (0..scalar.ilog2()).rev() {
        ours = double(ours);
        if scalar >> bit & 1 == 1 {
            ours = add(ours, generator);
        }
        assert!(unsafe { blst_p1_on_curve(&ours) });
    }

    let mut theirs = blst_p1::default();
    unsafe { blst_p1_mult(&mut theirs, &generator, scalar.to_le_bytes().as_ptr(), 128) };
    println!("agrees with blst: {}", unsafe { blst_p1_is_equal(&ours, &theirs) });
}
