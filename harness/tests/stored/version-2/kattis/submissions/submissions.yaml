wrong_answer/{twice,thrice}.*:
  score: 70
