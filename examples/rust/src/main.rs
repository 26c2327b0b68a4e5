//! A key exchange on P-256, with compressed SEC1 keys. Real secrets come from the operating system.

use p256::{point_from_sec1, point_mul, point_mul_base, point_to_sec1_compressed, Error, SCALAR_BYTES};

fn public_key(secret: &[u8; SCALAR_BYTES]) -> Result<Vec<u8>, Error> {
    Ok(point_to_sec1_compressed(&point_mul_base(secret)?)?.to_vec())
}

fn shared_secret(secret: &[u8; SCALAR_BYTES], peer: &[u8]) -> Result<Vec<u8>, Error> {
    let point = point_mul(secret, &point_from_sec1(peer)?)?;
    Ok(point_to_sec1_compressed(&point)?[1..].to_vec())
}

fn main() -> Result<(), Error> {
    let (alice, bob) = ([1; SCALAR_BYTES], [2; SCALAR_BYTES]);
    let shared = shared_secret(&alice, &public_key(&bob)?)?;
    assert_eq!(shared, shared_secret(&bob, &public_key(&alice)?)?);
    assert_eq!(shared_secret(&alice, b"not a key"), Err(Error));

    let hex: String = shared.iter().map(|byte| format!("{byte:02x}")).collect();
    println!("shared secret {hex}");
    Ok(())
}
