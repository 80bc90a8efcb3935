"""The pages that a person sees. The hub renders them, and a little script keeps them current."""
