fn dot(a, b, n):
    s = 0
    i = 0
loop:
    if i >= n goto done
    x = a[i]
    y = b[i]
    t = x * y
    s = s + t
    i = i + 1
    goto loop
done:
    return s
