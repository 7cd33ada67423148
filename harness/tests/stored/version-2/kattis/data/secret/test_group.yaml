output_validator_args: [float_tolerance, "{{error}}"]
