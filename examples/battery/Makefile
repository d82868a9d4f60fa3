# `make` builds the FMU and the controller into build/, and `make firmware` the same controller for
# a Cortex-M3.
CFLAGS ?= -O2 -Wall -Wextra
library := binaries/$(shell uname -m)-linux/pack.so

all: build/pack.fmu build/controller build/controller-with-bug
firmware: build/controller.elf
.PHONY: all firmware

build/pack.fmu: pack.c modelDescription.xml | build
	mkdir -p build/fmu/$(dir $(library))
	$(CC) $(CFLAGS) -shared -fPIC pack.c -lm -o build/fmu/$(library)
	cp modelDescription.xml build/fmu
	cd build/fmu && cmake -E tar cf ../pack.fmu --format=zip modelDescription.xml binaries

build/controller: controller.c | build
	$(CC) $(CFLAGS) $< -o $@

build/controller-with-bug: controller.c | build
	$(CC) $(CFLAGS) -DPLANTED_BUG $< -o $@

build/controller.elf: controller.c | build
	arm-none-eabi-gcc $(CFLAGS) -mcpu=cortex-m3 -mthumb -ffreestanding -nostdlib $< -o $@ \
	  -Wl,--entry=main,--section-start=.vectors=0,-Ttext=0x100,-Tdata=0x20000000

build:
	mkdir build
