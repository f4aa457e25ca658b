"""The first stage: danger. Also the gate that every reply passes, and what is never learned."""
