"""Go without cgo or assembly."""
