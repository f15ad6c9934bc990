"""The hosts. Each relays the frontend's requests to a `Session`, and its replies back."""
