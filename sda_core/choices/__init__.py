"""From a file to `ChoiceData`, and on to a model's inputs. Nothing here imports torch.

`read.py` takes the steps in order: `sources` opens the file, `layouts` makes it a long table, and
`cleaning` checks it. `recipes` says how, and `values` what each cell means. `encoding` comes last.
"""
