name: tokcut
version: 0.2.0
description: Compacts terminal output, and adds caveman mode for terse answers
provides_hooks: [pre_llm_call, transform_terminal_output]
