"""What one execution may use, on either back end."""

DEFAULT_SECONDS = 10
MOST_SECONDS = 1_000_000
MEMORY_MIB = 512
MEMORY_BYTES = MEMORY_MIB * 2**20
OUTPUT_MIB = 2
OUTPUT_BYTES = OUTPUT_MIB * 2**20
MAX_WORKERS = 4


def patience(seconds: int) -> int:
    """How long by the clock to wait for a program that is allowed `seconds` of its own time.

    Waiting for a processor is not charged to a program, so passing this is an outage.
    """
    return 10 * seconds + 60
