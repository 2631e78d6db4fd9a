"""Run by the Python of an environment that has BERTopic. Prints each text's topic, of 20."""

import json
import sys

if __name__ == "__main__":
    import pandas as pd
    from bertopic import BERTopic
    from umap import UMAP

    rows = pd.read_csv(sys.argv[1], keep_default_na=False)
    its_own = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=0)
    model = BERTopic(nr_topics=21, umap_model=its_own)  # one is for the texts that fit no topic
    model.fit(list(rows.text[rows.part == "exploration"]))
    topics, _ = model.transform(list(rows.text))
    print(json.dumps([[int(topic == each) for each in range(20)] for topic in topics]))
