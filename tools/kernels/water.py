"""Simulates a box of water with OpenMM, and prints the seconds that its steps took.

Usage: water.py STEPS. OpenMM chooses the fastest OpenCL device.
"""

import sys
import time

import openmm
from openmm import app, unit

steps = int(sys.argv[1])
field = app.ForceField("tip3p.xml")
water = app.Modeller(app.Topology(), [])
water.addSolvent(field, boxSize=openmm.Vec3(4, 4, 4) * unit.nanometer)
system = field.createSystem(water.topology, nonbondedMethod=app.PME, constraints=app.HBonds)
platform = openmm.Platform.getPlatformByName("OpenCL")
integrator = openmm.LangevinMiddleIntegrator(300, 1, 0.002)
integrator.setRandomNumberSeed(1)
context = openmm.Context(system, integrator, platform)
context.setPositions(water.positions)
context.setVelocitiesToTemperature(300, 1)
integrator.step(10)
context.getState(getEnergy=True)
start = time.perf_counter()
integrator.step(steps)
context.getState(getEnergy=True)
print(time.perf_counter() - start)
