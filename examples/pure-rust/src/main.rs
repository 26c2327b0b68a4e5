//! Multiplies with mumford's complete formulas on the elements of the p256 crate, and asks that crate whether the
//! result is right. Both keep an element as four words in Montgomery's form, so a conversion computes nothing.

#![forbid(unsafe_code)]

use kernels::{complete_add_a3, complete_dbl_a3, fe_select, Fe, Projective};
use p256::elliptic_curve::hazmat::FieldArithmetic;
use p256::elliptic_curve::point::AffineCoordinates;
use p256::elliptic_curve::PrimeField;
use p256::{AffinePoint, NistP256, ProjectivePoint, Scalar};
use primefield::MontyFieldElement;

type FieldElement = <NistP256 as FieldArithmetic>::FieldElement;

fn ours(element: FieldElement) -> Fe {
    let words = MontyFieldElement::from(element).to_montgomery_words();
    Fe::from_words(words).expect("the crate keeps its elements below p")
}

fn theirs(element: Fe) -> FieldElement {
    MontyFieldElement::from_montgomery_words(element.to_words()).into()
}

fn coordinates(point: &AffinePoint) -> [FieldElement; 2] {
    [point.x(), point.y()].map(|bytes| FieldElement::from_repr(bytes).unwrap())
}

/// Doubles and always adds. The formulas are complete, so no bit of the scalar needs a branch.
fn multiply(scalar: &Scalar, point: &Projective) -> Projective {
    let mut sum = Projective { Y: ours(FieldElement::ONE), ..Default::default() };
    for byte in scalar.to_repr() {
        for position in (0..8).rev() {
            let bit = u64::from(byte >> position);
            let twice = complete_dbl_a3(&sum);
            let more = complete_add_a3(&twice, point);
            sum = Projective {
                X: fe_select(&twice.X, &more.X, bit),
                Y: fe_select(&twice.Y, &more.Y, bit),
                Z: fe_select(&twice.Z, &more.Z, bit),
            };
        }
    }
    sum
}

fn main() {
    let scalar = Scalar::from(2026u64).invert().unwrap();
    let [x, y] = coordinates(&AffinePoint::GENERATOR);
    let product = multiply(&scalar, &Projective { X: ours(x), Y: ours(y), Z: ours(FieldElement::ONE) });

    let inverse = theirs(product.Z).invert().unwrap();
    let affine = [theirs(product.X) * inverse, theirs(product.Y) * inverse];
    let expected = (ProjectivePoint::GENERATOR * scalar).to_affine();
    println!("agrees with the p256 crate: {}", affine == coordinates(&expected));
}
