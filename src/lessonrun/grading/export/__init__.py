"""Write the files that Canvas, Moodle and Gradescope take."""
