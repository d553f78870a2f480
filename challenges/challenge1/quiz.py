QUIZ: list[str] = []
