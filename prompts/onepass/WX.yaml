# The second reading has a blank after each piece. The model's view of a text never holds a tab.
prompt: "#{first}{language}{second}"
blank: "\t"
