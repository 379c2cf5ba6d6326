# Each target sets up what it needs in a local environment. ARGS goes to the program.

PYTHON ?= python3

# The ROS wheels set this for their own environment. Inherited by another, it keeps ROS from loading.
unexport _ROS_WHEELS_BOOTSTRAP_COMPLETE

ifneq ($(ROS_DISTRO),)
SOURCED := $(shell $(PYTHON) -c "import rclpy" 2>/dev/null && echo yes)
endif
VENV := $(if $(SOURCED),.venv-$(ROS_DISTRO),.venv)
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# Each of the many nodes would compile the source anew where Python writes no bytecode itself.
PYTEST := $(BIN)/python -m compileall -q robodyn_ros && $(BIN)/python -m pytest -n 2 --dist worksteal
BENCHES := $(addprefix bench-,step export clearance servo client gym control tracking plans stops contact geared engines learning algorithms)

.PHONY: demo test test-export test-gazebo lint bench $(BENCHES)

demo: $(VENV)/.package
	$(BIN)/robodyn demo $(ARGS)

test: test-setup
	$(PYTEST) $(ARGS)

.PHONY: test-setup
test-setup: $(VENV)/.test $(VENV)/.control_msgs

test-export: test-setup
	$(PYTEST) -m export test/export $(ARGS)

test-gazebo: $(VENV)/.test .gazebo/COLCON_IGNORE
	$(PYTEST) -m gazebo $(ARGS)

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: $(VENV)/.bench
	$(BIN)/python -m benchmarks.library $(ARGS)

$(BENCHES): bench-%: $(VENV)/.test $(VENV)/.control_msgs
	$(BIN)/python -m benchmarks.$* $(ARGS)

$(VENV)/.package: setup.py
	@echo "Setting up $(VENV), which takes a minute or two."
	$(PYTHON) -m venv $(if $(SOURCED),--system-site-packages) $(VENV)
	touch $(VENV)/COLCON_IGNORE
	$(INSTALL) -e .
ifeq ($(SOURCED),)
	@$(INSTALL) -e ".[ros]" || echo "The ROS wheels cannot be had here: going on without ROS."
endif
	touch $@

$(VENV)/.test $(VENV)/.lint: $(VENV)/.%: $(VENV)/.package
	$(INSTALL) -e ".[$*]"
	touch $@

$(VENV)/.control_msgs: $(VENV)/.test $(wildcard test/control_msgs/*/*)
ifeq ($(SOURCED),)
	@bash test/control_msgs/build $(VENV) || echo "No control_msgs: the action's tests will skip."
endif
	touch $@

$(VENV)/.bench: $(VENV)/.package benchmarks/requirements.txt
	$(INSTALL) -r benchmarks/requirements.txt
	touch $@

# 3.2 GB, from conda-forge.
.gazebo/COLCON_IGNORE:
	@command -v micromamba >/dev/null || { echo "Gazebo is installed by micromamba: get that first."; exit 1; }
	micromamba create --quiet --yes --prefix $(CURDIR)/.gazebo --override-channels --channel conda-forge \
		"gz-sim=10" gz-sim-python gz-math-python sdformat-python
	touch $@
