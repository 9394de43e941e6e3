# Metadata for the Inspect Evals register. docs/extending.md says what an entry needs beyond it.
title: "timeanchor: temporal reasoning under false evidence and on unseen schedules"
description: Measures whether a model drifts when its evidence has wrong dates (TimeConfQA, rebuilt by the M-TRACE paper's recipe), and whether it can place a package in an invented schedule (UnSeenTimeQA).
group: Reasoning
contributors: []
version: "2-A"
tasks:
  - name: timeconfqa
    task_path: tasks/timeconfqa.py
    dataset_samples: 1838
    comment: Built from a bundled, model-written fact table. These are not the authors' items.
  - name: unseentimeqa
    task_path: tasks/unseentimeqa.py
    dataset_samples: 5400
    comment: The two hard levels of the official release by Uddin et al. (2025).
external_assets:
  - type: direct_url
    source: https://raw.githubusercontent.com/nurakib/UnSeenTimeQA/da876732920ac1a09b25fcffbc67cf487900e8b7
    fetch_method: urllib
    state: pinned
    comment: UnSeenTimeQA's data, under the MIT licence. Each file is checked against its SHA-256.
metadata:
  sandbox: [solver]
  requires:
    internet: true
