"""From teams and their attempts to results: which attempt counts, holds, points and disputes."""
