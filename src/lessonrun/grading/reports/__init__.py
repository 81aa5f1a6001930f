"""Write the spreadsheets and pages that show the grades."""
