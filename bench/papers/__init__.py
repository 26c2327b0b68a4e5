"""The papers' experiments, rerun with our code. Each table sets a paper's ratios beside ours."""

from bench.papers import avanzi, duquesne, hisil_costello, negre_plantard

TABLES = {
    "hisil-costello-3-4": hisil_costello.coordinates,
    "hisil-costello-5": hisil_costello.key_exchange,
    "avanzi-1": avanzi.field_operations,
    "avanzi-4": avanzi.scalar_multiplications,
    "avanzi-5": avanzi.against_gmp,
    "avanzi-6": avanzi.without_laziness,
    "duquesne-4": duquesne.ladder,
    "negre-plantard-4": negre_plantard.genus_2,
    "negre-plantard-6": negre_plantard.genus_3,
}
