from bpe_viz.cli.main import program

if __name__ == "__main__":
    program()
