from rewarp.triton._launch import main

main()
