"""The prover. It reads assembly text and a manifest, trusts no hint, and shares no logic with the compiler."""
