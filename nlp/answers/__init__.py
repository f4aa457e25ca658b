"""The second stage: what people taught. A sure answer, an offer, or nothing."""
