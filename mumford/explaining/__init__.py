"""`mumford explain`: one formula after each stage of the compiler, as text or as a picture."""
