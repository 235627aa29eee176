from tools.benchmarks.reading.comparison import main

main()
