echo 0.3334
