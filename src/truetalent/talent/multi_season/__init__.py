"""The multi-season model: a Kalman filter over each player's drifting event rates."""
