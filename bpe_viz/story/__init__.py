"""Internal. What a round or an encoding shows: timelines, frames and captions. No Qt."""
