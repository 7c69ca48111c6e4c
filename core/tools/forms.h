// Finds the other forms of each x86 opcode, by having LLVM fold and commute a sample of it.

#pragma once

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineInstrBuilder.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

class Forms {
public:
  /// By opcode, the fields that core/src/isa/forms.rs reads.
  std::map<unsigned, std::string> fields;
  /// What becomes of an immediate when operands change places.
  std::vector<std::string> immediateMaps;

  Forms(const llvm::TargetMachine &machine, llvm::Function &function)
      : module(&machine), code(module.getOrCreateMachineFunction(function)),
        block(*code.CreateMachineBasicBlock()), info(*code.getSubtarget().getInstrInfo()) {
    code.push_back(&block);
    for (unsigned opcode = 0; opcode < info.getNumOpcodes(); opcode++) {
      numbers[info.getName(opcode)] = opcode;
    }
    for (unsigned opcode = llvm::TargetOpcode::GENERIC_OP_END + 1; opcode < info.getNumOpcodes(); opcode++) {
      findSwap(opcode);
    }
    // Some folds are made only for size.
    function.addFnAttr(llvm::Attribute::MinSize);
    for (unsigned opcode = llvm::TargetOpcode::GENERIC_OP_END + 1; opcode < info.getNumOpcodes(); opcode++) {
      for (unsigned operand = 0; operand < info.get(opcode).getNumOperands(); operand++) {
        findFolds(opcode, operand);
      }
      findUpdate(opcode);
    }
    for (auto &[folded, origins] : folds) {
      describeFold(folded, origins);
    }
  }

private:
  struct Fold {
    unsigned opcode;
    unsigned operand;
    std::string width;
  };

  static constexpr unsigned addressOperands = 5;
  static constexpr unsigned slotAlignment = 64;
  static constexpr unsigned immediates = 256;
  /// Folding an `INSERTPS` changes these bits.
  static constexpr unsigned usualImmediate = 0xc1;

  llvm::MachineModuleInfo module;
  llvm::MachineFunction &code;
  llvm::MachineBasicBlock &block;
  const llvm::TargetInstrInfo &info;
  std::map<llvm::StringRef, unsigned> numbers;
  std::map<unsigned, std::vector<Fold>> folds;

  /// How to get one name from another: the letters to keep at the end, to drop before those, and to put
  /// there.
  [[nodiscard]] std::string edit(unsigned fromOpcode, unsigned toOpcode) const {
    llvm::StringRef from = info.getName(fromOpcode);
    llvm::StringRef to = info.getName(toOpcode);
    while (!from.empty() && !to.empty() && from.front() == to.front()) {
      from = from.drop_front();
      to = to.drop_front();
    }
    unsigned kept = 0;
    for (; !from.empty() && !to.empty() && from.back() == to.back(); kept++) {
      from = from.drop_back();
      to = to.drop_back();
    }
    return llvm::utostr(kept) + "," + llvm::utostr(from.size()) + "," + to.str();
  }

  [[nodiscard]] const llvm::TargetRegisterClass *classOf(unsigned opcode, unsigned operand) const {
    return info.getRegClass(info.get(opcode), operand);
  }

  [[nodiscard]] unsigned bytesOf(unsigned opcode, unsigned operand) const {
    return code.getSubtarget().getRegisterInfo()->getSpillSize(*classOf(opcode, operand));
  }

  int slotFor(unsigned opcode, unsigned operand) {
    return code.getFrameInfo().CreateSpillStackObject(bytesOf(opcode, operand), llvm::Align(slotAlignment));
  }

  [[nodiscard]] int tieOf(unsigned opcode, unsigned operand) const {
    return info.get(opcode).getOperandConstraint(operand, llvm::MCOI::TIED_TO);
  }

  [[nodiscard]] bool hasAddress(unsigned opcode) const {
    const auto isMemory = [](const llvm::MCOperandInfo &operand) {
      return operand.OperandType == llvm::MCOI::OPERAND_MEMORY;
    };
    return llvm::any_of(info.get(opcode).operands(), isMemory);
  }

  llvm::MachineInstr &sample(unsigned opcode, unsigned immediate) {
    const llvm::MCInstrDesc &description = info.get(opcode);
    const llvm::MachineInstrBuilder built = llvm::BuildMI(&block, llvm::DebugLoc(), description);
    for (unsigned index = 0; index < description.getNumOperands(); index++) {
      if (const int tie = tieOf(opcode, index); tie >= 0) {
        built.addReg(built.getReg(tie));
      } else if (classOf(opcode, index) == nullptr) {
        built.addImm(immediate);
      } else if (index < description.getNumDefs()) {
        built.addDef(code.getRegInfo().createVirtualRegister(classOf(opcode, index)));
      } else {
        built.addReg(code.getRegInfo().createVirtualRegister(classOf(opcode, index)));
      }
    }
    return *built;
  }

  /// The opcode with an address in place of that operand, if nothing else changes. The address is a slot's,
  /// or that of a load with the given name.
  std::optional<unsigned> fold(unsigned opcode, unsigned operand, llvm::StringRef load = "") {
    const int slot = slotFor(opcode, operand);
    llvm::MachineInstr &plain = sample(opcode, usualImmediate);
    const std::vector<llvm::MachineOperand> old(plain.explicit_operands().begin(),
                                                plain.explicit_operands().end());
    const llvm::MachineInstr *folded = nullptr;
    if (load.empty()) {
      folded = info.foldMemoryOperand(plain, {operand}, slot);
    } else {
      llvm::MachineMemOperand *access =
          code.getMachineMemOperand(llvm::MachinePointerInfo(), llvm::MachineMemOperand::MOLoad,
                                    bytesOf(opcode, operand), llvm::Align(slotAlignment));
      const llvm::MachineInstrBuilder built =
          llvm::BuildMI(&block, llvm::DebugLoc(), info.get(numbers.at(load)), old[operand].getReg());
      built.addFrameIndex(slot).addImm(1).addReg(0).addImm(0).addReg(0).addMemOperand(access);
      folded = info.foldMemoryOperand(plain, {operand}, *built);
    }
    const unsigned replaced = operand == 0 && old.size() > 1 && tieOf(opcode, 1) == 0 ? 2 : 1;
    if (folded == nullptr || folded->getNumExplicitOperands() + replaced != old.size() + addressOperands ||
        !folded->getOperand(operand).isFI() || folded->getOperand(operand + 3).getImm() != 0) {
      return std::nullopt;
    }
    for (unsigned index = 0; index < old.size(); index++) {
      const unsigned moved = index < operand ? index : index + addressOperands - replaced;
      if ((index < operand || index >= operand + replaced) &&
          !folded->getOperand(moved).isIdenticalTo(old[index])) {
        return std::nullopt;
      }
    }
    return folded->getOpcode();
  }

  /// With APX a result need not be tied to a source. If it is the same register, the two fold as if it were.
  void findUpdate(unsigned opcode) {
    if (hasAddress(opcode) || info.get(opcode).getNumDefs() != 1 || !info.getName(opcode).ends_with("_ND")) {
      return;
    }
    llvm::MachineInstr &plain = sample(opcode, usualImmediate);
    plain.getOperand(1).setReg(plain.getOperand(0).getReg());
    if (const llvm::MachineInstr *folded = info.foldMemoryOperand(plain, {0, 1}, slotFor(opcode, 0))) {
      folds[folded->getOpcode()].push_back({opcode, 0, ""});
    }
  }

  void findFolds(unsigned opcode, unsigned operand) {
    if (hasAddress(opcode) || classOf(opcode, operand) == nullptr || tieOf(opcode, operand) >= 0) {
      return;
    }
    const std::optional<unsigned> folded = fold(opcode, operand);
    if (!folded) {
      return;
    }
    const unsigned bytes = bytesOf(opcode, operand);
    const bool readsVector = bytes >= 16 && operand >= info.get(opcode).getNumDefs();
    std::string width;
    for (const auto &[load, size] : {std::pair{"MOVSDrm", "8"}, {"MOVSSrm", "4"}, {"VMOVSHZrm", "2"}}) {
      if (readsVector && fold(opcode, operand, load) == folded) {
        width = size;
      }
    }
    folds[*folded].push_back({opcode, operand, width});
    const std::string length = bytes == 64 ? "Z" : "Z" + llvm::utostr(8ULL * bytes);
    for (const auto &[element, size] : {std::pair{"W", "*2"}, {"D", "*4"}, {"Q", "*8"}}) {
      const std::string load = "VPBROADCAST" + (element + length) + "rm";
      const auto spread = readsVector && numbers.contains(load) ? fold(opcode, operand, load) : std::nullopt;
      if (spread && spread != folded) {
        folds[*spread].push_back({opcode, operand, size});
      }
    }
  }

  /// Of the opcodes that fold to one, the closest in name stands for those with the same operands.
  void describeFold(unsigned folded, std::vector<Fold> &origins) {
    const auto distance = [&](const Fold &each) {
      return std::pair{info.getName(folded).edit_distance(info.getName(each.opcode)), each.opcode};
    };
    llvm::sort(origins, [&](const Fold &a, const Fold &b) { return distance(a) < distance(b); });
    const Fold &first = origins.front();
    fields[folded] +=
        " ~" + llvm::utostr(first.operand) + "," + first.width + "," + edit(folded, first.opcode);
    for (const Fold &other : llvm::drop_begin(origins)) {
      const unsigned count = info.get(other.opcode).getNumOperands();
      bool isAlike = other.operand == first.operand && count == info.get(first.opcode).getNumOperands() &&
                     first.width.find('*') == std::string::npos;
      for (unsigned index = 0; isAlike && index < count; index++) {
        isAlike = classOf(other.opcode, index) == classOf(first.opcode, index);
      }
      if (isAlike && fields[other.opcode].find('=') == std::string::npos) {
        fields[other.opcode] += " =" + edit(other.opcode, first.opcode);
      }
    }
  }

  /// The last two sources that can change places. A tied one counts only if nothing else changes.
  void findSwap(unsigned opcode) {
    const llvm::MCInstrDesc &description = info.get(opcode);
    if (!description.isCommutable() || hasAddress(opcode)) {
      return;
    }
    for (unsigned first = description.getNumOperands(); first-- > description.getNumDefs();) {
      for (unsigned second = first + 1; second < description.getNumOperands(); second++) {
        if (classOf(opcode, first) != nullptr && classOf(opcode, second) != nullptr &&
            describeSwap(opcode, first, second)) {
          return;
        }
      }
    }
  }

  bool describeSwap(unsigned opcode, unsigned first, unsigned second) {
    const unsigned last = info.get(opcode).getNumOperands() - 1;
    const bool hasImmediate = classOf(opcode, last) == nullptr;
    std::optional<unsigned> swapped;
    std::string map;
    for (unsigned immediate = 0; immediate < (hasImmediate ? immediates : 1); immediate++) {
      llvm::MachineInstr &plain = sample(opcode, immediate);
      unsigned one = first;
      unsigned other = second;
      const bool commutes = info.findCommutedOpIndices(plain, one, other) &&
                            info.commuteInstruction(plain, false, first, second) != nullptr &&
                            plain.getNumExplicitOperands() == last + 1 &&
                            swapped.value_or(plain.getOpcode()) == plain.getOpcode();
      swapped = commutes ? plain.getOpcode() : swapped;
      if (hasImmediate) {
        map += commutes ? llvm::utohexstr(plain.getOperand(last).getImm() & (immediates - 1), true, 2) : "--";
      }
      plain.eraseFromParent();
    }
    if (!swapped || (tieOf(opcode, first) >= 0 && (hasImmediate || swapped != opcode))) {
      return false;
    }
    if (hasImmediate && !llvm::is_contained(immediateMaps, map)) {
      immediateMaps.push_back(map);
    }
    const std::string index =
        hasImmediate ? llvm::itostr(llvm::find(immediateMaps, map) - immediateMaps.begin()) : "";
    fields[opcode] +=
        " ^" + llvm::utostr(first) + "," + llvm::utostr(second) + "," + index + "," + edit(opcode, *swapped);
    return true;
  }
};
