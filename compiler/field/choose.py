from mumford.compiler.field.storage import Layout, Storage


def choose_storage(p: int, layout: Layout = "private") -> Storage:
    return Storage(p, layout != "plain64", p - 1)
