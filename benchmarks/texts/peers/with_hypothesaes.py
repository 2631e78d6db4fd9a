"""Run by the Python of an environment that has HypotheSAEs. Prints each text's neurons.

It names and annotates with its defaults, through the stand-in, which only counts the tokens. So the
fit is of its neurons, and not of their names.
"""

import json
import os
import sys

if __name__ == "__main__":
    os.environ |= {"OPENAI_BASE_URL": sys.argv[2], "OPENAI_KEY_SAE": "none"}
    import hypothesaes
    import pandas as pd
    import torch
    from sentence_transformers import SentenceTransformer

    torch.manual_seed(0)
    rows = pd.read_csv(sys.argv[1], na_values={"outcome": [""]}, keep_default_na=False)
    seen = (rows.part == "exploration").to_numpy()
    vectors = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode(list(rows.text))
    sae = hypothesaes.train_sae(vectors[seen], M=256, K=8, matryoshka_prefix_lengths=[32, 256])
    found = hypothesaes.generate_hypotheses(
        list(rows.text[seen]), rows.outcome[seen], vectors[seen], sae
    )
    hypothesaes.annotate_texts_with_concepts(
        list(rows.text[~seen]), list(found.interpretation), max_words_per_example=256
    )
    fired = sae.get_activations(vectors)[:, list(found.neuron_idx)] > 0
    print("\n" + json.dumps(fired.astype(int).tolist()))
