def toll(n):
    ### BEGIN SOLUTION
    return 3 * n
    ### END SOLUTION
