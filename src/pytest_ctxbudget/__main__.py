from pytest_ctxbudget.cli import main

raise SystemExit(main())
