"""Other classifiers. Each learns from labelled texts, and returns a call that labels a list."""

import tempfile

from models.bundle import open_bundle


def tfidf(texts, labels):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline, make_union

    features = make_union(
        TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), min_df=2, sublinear_tf=True),
    )
    model = make_pipeline(
        features, LogisticRegression(alpha=1 / 3, class_weight="balanced", max_iter=300)
    )
    model.fit(texts, labels)
    return lambda posts: model.predict(posts).tolist()


def fasttext_supervised(texts, labels):
    import re

    import fasttext

    marks = re.compile(r"@\w+|[^\w\s]|\n")

    def prepare(text):
        return marks.sub(" ", text.lower())

    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(f"__label__{y} {prepare(x)}\n" for x, y in zip(texts, labels, strict=True))
        file.flush()
        model = fasttext.train_supervised(
            file.name,
            dim=20,
            minn=3,
            maxn=5,
            bucket=200_000,
            epoch=15,
            lr=0.5,
            thread=12,
            verbose=0,
        )
    return lambda posts: [
        y[0].removeprefix("__label__") for y in model.predict(list(map(prepare, posts)))[0]
    ]


def gbert_pipeline():
    """Unbatched, as `transformers` advises for a CPU. Its head is untrained: only cost counts."""
    import transformers

    base = open_bundle("accurate").manifest["base"]
    where = {"pretrained_model_name_or_path": base["name"], "revision": base["revision"]}
    classify = transformers.pipeline(
        "text-classification",
        model=transformers.BertForSequenceClassification.from_pretrained(**where),
        tokenizer=transformers.BertTokenizer.from_pretrained(**where),
        device="cpu",
    )
    return lambda posts: classify(posts, truncation=True, max_length=512)
