"""What users ask for: comparing, training, auditing and reproducing a paper."""
