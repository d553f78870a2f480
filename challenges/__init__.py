"""The built-in challenges and the question bank. Each package is a plugin."""
