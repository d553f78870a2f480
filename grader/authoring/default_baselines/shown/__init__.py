"""The steps of the default baselines. Starter notebooks show this source, so it is written for students."""
