"""The models that Countersign downloads. Each is pinned, so that a change on the hub changes no install."""

NAME_MODEL = "dslim/distilbert-NER"
EMBEDDING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RERANKING_MODEL = "mixedbread-ai/mxbai-rerank-xsmall-v1"
ENGLISH_MODEL = "sentence-transformers/all-mpnet-base-v2"
LANGUAGE_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"

# The cache is kept by name: to move a pin, also rename what is converted from it, and clear its download.
REVISIONS = {
    NAME_MODEL: "dfa2838a127384aabb82ed7719e16dab84c42a2a",
    EMBEDDING_MODEL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    RERANKING_MODEL: "b5c6e9da73abc3711f593f705371cdbe9e0fe422",
    ENGLISH_MODEL: "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    LANGUAGE_MODEL: "31b70e2e869a7173562077fd711b654946d38674",
}
