task: stored
split: test
subtask: 1
feedback: scores
