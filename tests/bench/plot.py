WIDTH, HEIGHT, LEFT, TOP, BOTTOM = 560, 260, 60, 50, 210


def plot(milliseconds_by_size):
    """An SVG line chart, from zero, with the sizes evenly spaced."""
    tallest, step = max(milliseconds_by_size.values()) * 1.5, (WIDTH - 2 * LEFT) / (len(milliseconds_by_size) - 1)
    points = [
        (LEFT + index * step, BOTTOM - ms / tallest * (BOTTOM - TOP), size, ms)
        for index, (size, ms) in enumerate(milliseconds_by_size.items())
    ]
    marks = [
        f'<circle cx="{x:.0f}" cy="{y:.0f}" r="4" fill="#36c"/><text x="{x:.0f}" y="{y - 12:.0f}">{ms} ms</text>'
        f'<text x="{x:.0f}" y="{BOTTOM + 18}">{size:,}</text>'
        for x, y, size, ms in points
    ]
    line = " ".join(f"{x:.0f},{y:.0f}" for x, y, *_ in points)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" text-anchor="middle"',
            ' font-family="sans-serif" font-size="13" fill="#222"><rect width="100%" height="100%" fill="#fff"/>',
            f'<text x="{WIDTH // 2}" y="26" font-weight="bold">One write, from request to answer (median)</text>',
            f'<path d="M30 {BOTTOM}H{WIDTH - 30}" stroke="#999"/><text x="20" y="{BOTTOM + 4}">0</text>',
            f'<polyline points="{line}" fill="none" stroke="#36c" stroke-width="2"/>',
            *marks,
            f'<text x="{WIDTH // 2}" y="{HEIGHT - 10}">todos on the board</text></svg>\n',
        ]
    )
