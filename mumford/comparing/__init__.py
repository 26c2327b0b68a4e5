"""`mumford compare`: builds the alternatives, checks that they agree, and times them side by side."""
