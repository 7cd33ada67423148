max_score: 60
score_aggregation: sum
require_pass: secret/small
