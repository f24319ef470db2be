import re
from statistics import mean


def quote_words(output):
    """The mean length of a quotation, in words. Quoting a whole CV would support any claim."""
    # Not json.loads: an own metric is also given the answers that are not valid.
    quotes = re.findall(r'"quote": "(.*?)(?<!\\)"', output)
    return mean(len(quote.split()) for quote in quotes) if quotes else None
