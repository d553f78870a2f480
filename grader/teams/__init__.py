"""Who is who: students, their accounts and tokens, and each challenge's teams."""
