"""Internal. Questions about a run or a vocabulary: check, compare, inspect, measure."""
