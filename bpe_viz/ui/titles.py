"""What the window calls the values of settings."""

SPLIT_TITLES = {
    "gpt2": "GPT-2 pattern",
    "gpt4": "GPT-4 pattern",
    "gpt4o": "GPT-4o pattern",
    "whitespace": "At whitespace",
    "spaces": "At spaces only",
    "none": "Not at all",
    "bert": "As BERT",
    "sentencepiece": "As SentencePiece",
    "pattern": "Custom pattern",
}
