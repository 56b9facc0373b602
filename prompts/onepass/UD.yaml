# Both readings have a marker after each word; the second also has a blank after each marker.
prompt: "#{first}{language}{second}"
blank: "\t"
