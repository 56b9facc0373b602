prompt: "#{first}{language}{second}"
