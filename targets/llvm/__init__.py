"""LLVM IR, which llc turns into assembly for any triple."""
