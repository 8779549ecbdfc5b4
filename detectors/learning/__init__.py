"""What verdicts teach: scores, the next question, rules and the reliability of raters."""
