"""How much the program takes on. Past a limit it refuses or stops, and names the limit."""

MB = 1 << 20

EDITABLE_BYTES = MB
EDITABLE_LINE = 20_000
CORPUS_BYTES = 4096 * MB
SYMBOLS = 50_000_000
TOKENS = 500_000
PAD_TO = 65_536
TOKEN_TEXT = 64 * MB
STORED_FILE = 256 * MB
TRY_IT_CHARACTERS = 200_000
PATTERN_SECONDS = 5.0
CHAT_SECONDS = 3.0
CHAT_CHARACTERS = 16_000_000
TEMPLATE_CHARACTERS = 1_000_000  # that a chat template may write, beyond four times the chat

# Counts are 64-bit integers, and ids 32-bit ones.
TOTAL_COUNT = 1 << 62
HIGHEST_ID = (1 << 31) - 2
# An audit, a web page and the tokenizers library keep a row for each id, also for unused ones.
HIGHEST_LISTED_ID = 10_000_000
# The stage's "In order" view costs 8 bytes a word.
WORDS_IN_ORDER = 12_000_000
